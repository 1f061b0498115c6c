"""read-certificate.py FILE [ID TARGET]: holds a certificate to its schema; lists its checks, or prints a remedy."""

import json
import sys
from pathlib import Path

import jsonschema

certificate = json.loads(Path(sys.argv[1]).read_text())
jsonschema.validate(
    certificate, json.loads((Path(__file__).parents[3] / "validation/certificate.schema.json").read_text())
)
checks = certificate["checks"]
assert all(check["remedy"] for check in checks if check["status"] in ("fail", "error", "warn")), checks

if sys.argv[2:]:
    print(next(c["remedy"].split("`")[-2] for c in checks if [c["id"], c["target"]] == sys.argv[2:] and c["remedy"]))
else:
    for check in checks:
        print(check["id"], check["target"], check["status"], f"{check['cause'] or '-'}:", check["summary"])
    print(certificate["verdict"], "on", certificate["memory"]["kind"], "memory")
