"""A body for each operation that takes one. The tests send them all."""

from ibid_gateway.http.failures import Json

_QUESTION = "How do heat pumps perform in cold climates?"
_ACCOUNT = {"email": "ada@example.com", "password": "a long enough pass phrase"}

EXAMPLES: dict[str, Json] = {
    "CreateRun": {"question": _QUESTION, "depth": "DEEP", "budget": {"max_model_calls": 40}},
    "SendInput": {"action": "STEER", "text": "Say more about running costs."},
    "Check": {
        "items": [
            {"claim": "The bridge opened in 1932.", "evidence": "The bridge opened in March 1932."}
        ]
    },
    "Audit": {"claim": "Heat pumps work below freezing."},
    "CreateWorkspace": {"name": "Supplier contracts"},
    "SearchWorkspace": {"query": "notice period", "limit": 5},
    "CreateSession": _ACCOUNT,
    "Register": _ACCOUNT,
    "CreateUser": _ACCOUNT,
    "CreateSignInLink": {"user": _ACCOUNT["email"]},
    "ChangePassword": {"old_password": _ACCOUNT["password"], "new_password": "another pass phrase"},
    "CreateApiKey": {"name": "Nightly reports"},
    "UpdatePreferences": {"preferences": {"language": "de", "exclude_sites": ["example.com"]}},
    "Research": {"query": _QUESTION, "workflowMode": "research", "stream": False},
    "CreateChatCompletion": {
        "model": "ibid-quick",
        "messages": [{"role": "user", "content": _QUESTION}],
    },
}
