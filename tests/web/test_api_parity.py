"""Whatever a page does, a call does. A new page fails here until its calls are named."""

from tests.web.described import operation_of
from tests.web.test_access import routes

# Each page, by its URL's name, with the calls that do what it does.
CALLS = {
    "projects": "GET projects, GET me",
    "new-project": "POST projects, GET presets",
    "settings": "GET project, PATCH project",
    "guidelines": "GET guidelines",
    "edit-guidelines": "PUT guidelines",
    "people": """GET members, POST members, POST accounts, GET people-progress,
        GET former-members, GET invitations, POST invitations""",
    "role": "PATCH member, DELETE member, POST members",
    "removal": "GET member",
    "revoke-invitation": "DELETE invitation",
    "all-accounts": "GET all-accounts",
    "reset-link": "POST reset-link",
    "audit": "GET audit",
    "project": "GET work",
    "next": "POST next",
    "earlier": "GET work",
    "later": "GET work",
    "give-back": "POST give-back",
    "editor": """GET document, POST edits, POST finish, POST skip, GET history, GET authors,
        POST tokens-preview, POST tokens""",
    "adjudication": "GET adjudication, GET accept-unanimous",
    "adjudicated": "GET adjudicated",
    "adjudicate-next": "POST adjudicate-next",
    "accept-unanimous": "POST accept-unanimous",
    "adjudicate": """GET adjudicate, POST adjudicate, POST decide, POST edits, POST finish,
        POST adjudicate-send-back, POST adjudicate-next""",
    "documents": "GET documents",
    "comments": "GET comments",
    "sent-back": "GET sent-back",
    "withdraw": "DELETE send-back",
    "search": "GET search, GET search-count, GET relabellings",
    "inconsistencies": "GET inconsistencies",
    "preview-relabelling": "POST relabellings",
    "relabelling": """GET relabelling, GET relabelling-targets, POST relabelling-start,
        POST relabelling-undo""",
    "scheme": "GET scheme",
    "layer": "GET scheme",
    "export-scheme": "GET scheme",
    "import-scheme": "PUT scheme, PATCH scheme",
    "add-preset": "GET presets, PATCH scheme",
    "new-layer": "PATCH scheme",
    "edit-layer": "PUT scheme, POST scheme-action",
    "label": "PUT scheme, POST scheme-action",
    "label-list": "PUT scheme",
    "attribute": "PUT scheme, POST scheme-action",
    "scheme-action": "POST scheme-action, PUT scheme",
    "import": "POST imports, GET formats, GET jobs",
    "import-mapping": "GET import-preview, POST import-again",
    "import-reread": "POST import-again",
    "export": "GET export, POST exports, GET formats, GET jobs",
    "download": "GET download",
    "archive": "POST archive",
    "import-archive": "POST arrivals",
    "arrival": "GET arrival, DELETE arrival",
    "job": "GET job",
    "cancel-job": "POST cancel-job",
    "dashboard": "GET progress, GET people-progress",
    "models": "GET models, GET jobs",
    "dashboard-summary": "GET agreement",
    "dashboard-layer": "GET agreement, GET trends, GET targets",
    "dashboard-cases": "GET cases",
    "dashboard-filters": "GET authors, GET rounds, GET documents",
    "target": "PATCH targets",
    "rounds": "GET rounds, POST rounds, DELETE rounds",
    "checks": "GET checks, POST checks, GET checks-summary",
    "check": "GET check",
    "rescore": "GET rescore, POST rescore",
    "report": "GET report",
    "aggregate": """GET aggregation, POST aggregation, DELETE aggregation, GET distributions,
        GET job, POST cancel-job""",
    "model": "GET model-scores",
    "model-layer": "GET model-scores",
    "dashboard-models": "GET scores",
    "anchoring": "GET anchoring",
    "model-anchoring": "GET anchoring",
    "model-errors": "GET model-errors",
    "yardsticks": "GET yardsticks",
    "start-baseline": "POST yardsticks",
    "evaluations": "GET evaluations",
    "start-evaluation": "POST evaluations",
    "evaluation": "GET evaluation, GET contradictions",
    "splits": "GET splits, POST splits",
    "suggesting": "PATCH model",
    "model-file": "GET model-file",
    "run": "POST run",
    "suggestions": "PATCH suggestions, GET suggestions",
    "rules": "GET rules, POST rules, GET rule-presets",
    "edit-rule": "GET rule, PATCH rule",
    "move-rule": "PATCH rule",
    "preview-rules": "POST preview-rules",
    "learned-rules": "GET learned-rules",
    "delete-rule": "DELETE rule",
    "reference": "GET schema",
}
# A token must not be able to make another, or to take over its account.
CREDENTIALS = {"setup", "sign-in", "sign-out", "account", "revoke-token", "invitation", "reset"}
NOT_PAGES = {"healthz", "swagger-script", "swagger-styles"}


def test_every_page_is_listed():
    pages = {name for name, route in routes() if not route.startswith("/api/v1/")}
    assert pages == CALLS.keys() | CREDENTIALS | NOT_PAGES


def test_the_calls_that_are_named_exist():
    operations = {name: route for name, route in routes() if route.startswith("/api/v1/")}
    for page, calls in CALLS.items():
        for method, name in map(str.split, calls.split(",")):
            assert operation_of(method, operations[f"api-{name}"][1:]), (page, method, name)
