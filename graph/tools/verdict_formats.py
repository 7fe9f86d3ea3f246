"""The lines in which common programs say that a check failed or passed, as regular expressions."""

from enum import StrEnum


class Check(StrEnum):
    """What a verdict is about."""

    TEST = "test"
    BUILD = "build"
    LINT = "lint"
    DEPLOY = "deploy"
    BATCH = "batch"  # Many items in one call, of which some can fail.
    REQUEST = "request"
    COMMAND = "command"


CODE_CHECKS = (Check.TEST, Check.BUILD, Check.LINT)  # Only a change of the code can put these right.

_SOME = r"(?<![\w.,])[1-9]\d*(?:,\d{3})*"  # A count other than zero.
_NOT_DONE = "(?:failed|failures?|errors?|errored|rejected|bounced|undelivered|unprocessed)"

# The status of one item, on a line or in a field of its own. Both must occur for the output to be a batch's.
ITEM_FAILED = r"\b(?:FAIL(?:ED|URE)?|ERROR)\b|[✗✘❌]|(?:[:=]|\s\s|->) ?[\"']?(?:failed|error|rejected)\b|失[败敗]"
ITEM_PASSED = (
    r"\b(?:SUCCE(?:SS|EDED)|OK|DONE|PASS(?:ED)?)\b|[✓✔✅]|成功"
    r"|(?:[:=]|\s\s|->) ?[\"']?(?:ok|succe(?:ss|eded)|done|sent|completed?)\b"
)

FAILED = {
    Check.TEST: [
        rf"{_SOME} failed, \d+ (?:passed|skipped|deselected|warning|xfailed|error)",  # pytest
        rf"{_SOME} (?:failed|errors?) in [\d.]+ ?s",
        r"^(?:FAILED|ERROR) \S+::|Interrupted: \d+ errors? during collection",
        rf"\b(?:[Tt]ests?|[Ss]uites|examples?|specs?|assertions)\b.*{_SOME} (?:failed|failures?)\b",  # Jest, RSpec
        rf"\b(?:tests?|runs), .*{_SOME} errors?\b|\d passed\W+{_SOME} failed",
        rf"{_SOME} (?:tests?|specs?) (?:failed|failing)|^\W*{_SOME} (?:failing|failed)\W*$",  # CTest, Mocha
        r"^FAILED \((?:failures|errors)=",  # unittest
        r"^--- FAIL: |^FAIL\s+\S*[./]\S*(?:\s+[\d.]+s)?$",  # Go
        r"^test result: FAILED",  # Cargo
        rf"^Tests(?: run)?: .*(?:Failures|Errors): {_SOME}|^Failed! +- Failed:",  # Maven, PHPUnit, .NET
        rf"^[#ℹ] fail {_SOME}|^not ok \d+ (?!.*# TODO)",  # Node, TAP
        r"^\W*no tests ran\b|^No tests found|^Ran 0 tests|^\W*\d+ deselected in \d",
    ],
    Check.BUILD: [
        r"^\S+:\d+(?::\d+)?: (?:fatal )?error: (?!.*\[[a-z-]+\]$)",  # GCC, Clang, javac, but not mypy
        r"undefined reference to|ld returned 1|^ninja: build stopped",
        r"^error(?:\[E\d+\]:|: could not compile)",  # Rust
        r"^\S+\.go:\d+:\d+: (?:undefined|cannot|syntax error)|\[build failed\]",
        r"\berror (?:TS|CS)\d+:",  # TypeScript, C#
        r"^Failed to compile|\bcompiled with \d+ errors?|^error during build",  # Next.js, webpack, Vite
        r"^ERROR: failed to (?:solve|build)",  # Docker
        r"(?i:^\W*(?:\w+\W+)?build (?:failed|failure)\b)",  # Gradle, Maven, MSBuild
    ],
    Check.LINT: [
        rf"^Found {_SOME} errors?(?!.* 0 remaining)|{_SOME} files? would be reformatted",  # Ruff, mypy, Black
        rf"{_SOME} problems? \({_SOME} errors?",  # ESLint
        rf"inspected, {_SOME} offenses?|^{_SOME} errors?, \d+ warnings?",  # RuboCop, Pyright
        r"\.{5}Failed$",  # pre-commit
    ],
    Check.DEPLOY: [
        r"(?i:^\W*(?:error\W+)?(?:deploy(?:ment)?|upgrade|release|rollout|migration|publish) failed\b)",
        r"exceeded its progress deadline|^error: timed out waiting for the condition",  # Kubernetes
        r"\s0/\d+\s+(?:\w+BackOff|ErrImagePull|CreateContainer\w*Error)\s",
        r"^error: failed to push|^ ?! \[(?:remote )?rejected\]",  # git
        r"\b(?:ROLLBACK_COMPLETE|(?:CREATE|UPDATE)_FAILED)\b",  # CloudFormation
        rf"\bok=\d+ .*(?:failed|unreachable)={_SOME}",  # Ansible
    ],
    Check.BATCH: [
        rf"(?i:(?<!expected )\b{_NOT_DONE}(?:_?(?:count|rows|items|records))?"
        rf"[\"']? ?[:=] ?(?:{_SOME}(?![\w.%-])|\[ ?[^\] ]))",
        rf"(?i:{_SOME} (?:\w+ )?(?:were |was )?{_NOT_DONE}\b(?!.* 0 remaining))",
        r"(?:失[败敗]|[错錯][误誤]|拒[绝絕])[数數]?[\"']?[:：= ]*[1-9]\d*(?![\d:/-])",
        r"[1-9]\d* ?[条條个個笔筆项項封台]失[败敗]",
        r"^(?:UPDATE|DELETE|INSERT 0) 0$|(?<![\d,])0 rows (?:updated|inserted|deleted)",  # SQL that changed nothing
    ],
    Check.REQUEST: [
        r"^(?:< )?HTTP(?:/[\d.]+)? [45][0-9]{2}\b|^curl: \(\d+\)|\bERROR [45]\d\d: ",  # curl, wget
        r"\b[45]\d\d (?:Client|Server) Error",  # Requests
        r"""^\W*(?i:status|status_?code|http_?(?:status|code))["']?[:=] ?[45][0-9]{2}\b""",
    ],
    Check.COMMAND: [
        r"^Traceback \(most recent|^(?:fatal|panic|FATAL|error|Error|ERROR): (?!pip's dependency)",
        r"^[A-Z]\w+Error: |^sh: \d+: \S+: not found|^Segmentation fault|^Killed$",
        r": (?:command not found|Permission denied|No space left on device)",
        r"^g?make(?:\[\d+\])?: \*\*\* (?!.*ignored)|^npm (?:ERR!|error) |^CONFLICT \(",
        r"^(?:rsync error|Error from server\b.*|Error response from daemon): ",
        r"(?i:^\W*exit(?:[ _]?(?:code|status))?[:=] ?[1-9]\d*$)",  # echo "exit=$?"
    ],
}

PASSED = {
    Check.TEST: [
        rf"{_SOME} (?:tests? )?(?:passed|passing)\b|\b0 fail(?:ed|ures)\b|Failures: 0, Errors: 0",
        r"^Ran \d+ tests? in \d|^OK \(.*\)$|^ok\s+\S+\s+(?:\d|\(cached)|^PASS\b|^Passed! |^[#ℹ] fail 0",
        rf"[Aa]ll (?:\d+ )?tests passed|^(?:tests_)?passed: {_SOME}$",
    ],
    Check.BUILD: [
        r"(?i:\bbuild (?:succe|complete|passed)|compiled successfully|successfully (?:built|compiled))",
        r"^\s*Finished .*target\(s\)|\bbuilt in \d",
    ],
    Check.LINT: [r"^All checks passed|^Success: no issues found|no offenses detected|^(?:Found )?0 errors"],
    Check.DEPLOY: [
        r"successfully rolled out|^Apply complete!|^STATUS: deployed",
        r"(?i:\bdeploy(?:ment|ed)? (?:succe|complete))",
    ],
    Check.REQUEST: [r"^(?:< )?HTTP(?:/[\d.]+)? 2[0-9]{2}\b"],
    Check.COMMAND: [r"(?i:^\W*exit(?:[ _]?(?:code|status))?[:=] ?0$)"],
}
