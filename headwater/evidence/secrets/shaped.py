"""Secrets that their own shape shows, or the command or header around them. Every pattern takes linear time."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

_START = r"(?<![A-Za-z0-9_-])"
_OPTIONS = r"(?:[^\n|;]{0,200}? )??"
_ARGUMENT = r"""[^\s"'\\$\[][^\s"'\\]*+"""

# In each pattern the group `secret` is masked and the rest is kept.
_PATTERNS = [
    (kind, re.compile(pattern))
    for kind, pattern in (
        (
            "private-key",
            r"(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----"
            r"(?:[\w\s+/=\\:,.]|-(?!----))*+(?:-----END [A-Z ]{1,50}-----)?)",
        ),
        ("url-credentials", r"://(?P<secret>[^\s/:@\"'\[]*+:[^\s/\"'?#]+|[\w-]{20,}+)@"),
        (
            "api-key",
            rf"(?:{_START}|(?<=\\[nt]))(?P<secret>sk-(?=[\w-]{{0,80}}[\dA-Z]|[a-z]{{20}})[A-Za-z0-9_-]{{16,}}+"
            r"|[sr]k_(?:live|test)_[A-Za-z0-9]{10,}+|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[A-Za-z0-9_-]{30,}+"
            r"|(?:gsk_|xai-|pplx-|tvly-|whsec_|lsv2_[a-z]{2}_)[A-Za-z0-9_-]{24,}+)",
        ),
        (
            "token",
            rf"(?:{_START}|(?<=\\[nt]))(?P<secret>(?:gh[pousr]|hf|npm)_[A-Za-z0-9]{{20,}}+"
            r"|(?:github_pat_|glpat-|pypi-AgE)[A-Za-z0-9_-]{20,}+|(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}+"
            r"|eyJ[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]*+)",
        ),
        ("token", r"--token[ =](?P<secret>(?=[\w.~+/=-]{0,40}\d)[\w.~+/=-]{8,}+)"),
        (
            "password",
            r"\bcurl [^\n|;]{0,200}?(?<= )(?:-u|--user) [\"']?[\w.@-]++:(?P<secret>[^\s\"'\\$\[][^\s\"'\\]*+)",
        ),
        ("password", rf"\b(?:mysql|mariadb)\w{{0,8}} {_OPTIONS}-p[\"']?(?P<secret>{_ARGUMENT})"),
        ("password", rf"\b(?:sshpass|(?:docker|podman|az) login|mongosh) {_OPTIONS}-p ?[\"']?(?P<secret>{_ARGUMENT})"),
        ("password", rf"\bredis-cli {_OPTIONS}-a [\"']?(?P<secret>{_ARGUMENT})"),
        ("password", r"(?i)\b(?:identified by|password) '(?P<secret>[^'\n]++)'"),
        ("token", r"(?i)\bcookie[\\\"']*+: ?[\\\"']*+(?P<secret>[\w.-]++=(?:[^\s\"'\\;]|; ?(?=[\w.-]++=))++)"),
        (
            "token",
            r"(?i)(?:[?&]|\\u0026|&amp;)(?:key|sig|code|(?:x-\w{1,8}-)?signature)=(?P<secret>(?=[^&\s]{0,40}\d)[\w%.~+/=-]{16,}+)",
        ),
        ("token", r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]{20,}+)"),
        ("token", r"(?ai)authorization[\\\"']*+ ?[:=] ?[\\\"']*+(?:bearer|basic|token) (?P<secret>[\w.~+/=-]++)"),
        ("token", r"(?a)[Bb]earer (?P<secret>(?=[\w.~+/=-]{0,40}\d)[\w.~+/=-]{12,}+)"),
    )
]

# The plug-ins of detect-secrets for vendors' keys. Only their patterns are used, so nothing is verified online.
# Its patterns for OpenAI, npm and JWT take quadratic time, so those keys are in `_PATTERNS`.
_SCANNER_PLUG_INS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "cloudant": "CloudantDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "ibm_cloud_iam": "IbmCloudIamDetector",
    "ibm_cos_hmac": "IbmCosHmacDetector",
    "mailchimp": "MailchimpDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "softlayer": "SoftlayerDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
_MIN_KEY_LENGTH = 20  # As long as an AWS key id. Shorter strings are mostly words.
# The scanner is slow to import and to run, so it sees only text with a long word that is no hash or UUID.
_LONG_WORD = re.compile(rf"[A-Za-z0-9_+/-]{{{_MIN_KEY_LENGTH},}}+")
_NO_KEY = re.compile(r"[0-9a-f-]+|[a-z_/-]+")


def shaped_secrets(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the kind, start and end of each secret. They may overlap."""
    for kind, pattern in _PATTERNS:
        yield from ((kind, *match.span("secret")) for match in pattern.finditer(text))
    if all(map(_NO_KEY.fullmatch, _LONG_WORD.findall(text))):
        return
    for pattern in _scanner_patterns():
        for match in pattern.finditer(text):
            captures_key = match.lastindex and len(match[match.lastindex]) >= _MIN_KEY_LENGTH
            start, end = match.span(match.lastindex or 0) if captures_key else match.span()
            if not text[end : end + 1].isalnum():  # Else the match is only part of a longer word, such as a hash.
                yield "api-key", start, end


@cache
def _scanner_patterns() -> list[re.Pattern[str]]:
    modules = {name: import_module(f"detect_secrets.plugins.{module}") for module, name in _SCANNER_PLUG_INS.items()}
    return [pattern for name, module in modules.items() for pattern in getattr(module, name).denylist]
