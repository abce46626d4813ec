"""The ten services, and the proto file that holds each one's contract."""

SERVICES = {
    "orchestrator": "research",
    "query_intelligence": "query_intelligence",
    "section_research": "section_research",
    "synthesis": "synthesis",
    "fact_check": "fact_check",
    "retrieval": "retrieval",
    "library": "library",
    "file_parse": "file_parse",
    "model_gateway": "model_gateway",
    "accounts": "accounts",
}
