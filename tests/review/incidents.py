"""The supplier incident, with things planted in it that an export has to handle."""

import json

from tests.support import SUPPLIER, write_ledger

KEY = "sk-ant-" + "Zq7vK2mXw9Rb4TnY6cLp3HdJ8sFg5"
PASSWORD = "tangerine-Falcon-77"
ADDRESS = "dana.whitlock@norvane.example"
SECRETS = (KEY, PASSWORD, ADDRESS)


def supplier_records():
    return [json.loads(line) for line in SUPPLIER.read_text().splitlines()]


def supplier_at(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_ledger(path, *supplier_records())


def supplier_with(path, words):
    """`words` lie in the very sentence that goes wrong, so every quote of it holds them."""
    records = supplier_records()
    for record in records:
        record["text"] = record["text"].replace("months of cash runway", f"months of cash runway ({words})")
    return write_ledger(path, *records)


def leaky(path):
    records = [json.loads(line) for line in supplier_with(path, ADDRESS).read_text().splitlines()]
    records[3]["text"] = json.dumps({"supplier": "Norvane Components", "auth": KEY})
    setting = {"id": "c1", "run": "norvane", "agent": "operator", "kind": "config", "time": "2026-09-15T09:00:00Z"}
    return write_ledger(path, setting | {"key": "db_password", "value": PASSWORD}, *records)


def path_of(answer):
    return [step["event"] for step in answer["path"]]
