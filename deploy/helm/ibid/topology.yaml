# What each part of Ibid needs. These are facts about the code, so they are not values.
#
# calls     the parts whose addresses it is given, and may reach
# public    its gRPC name, if users may call it. It then asks `accounts` about their credentials
# secrets   what it reads from `secrets.core`, beside the service token and Redis
# keys      the entry of `secrets` that it alone is given
# outside   whether it reaches beyond Ibid and its stores

gateway:
  # Its readiness report asks every service.
  calls:
    - orchestrator
    - query_intelligence
    - section_research
    - synthesis
    - fact_check
    - retrieval
    - library
    - file_parse
    - model_gateway
    - accounts
orchestrator:
  public: ibid.v1.ResearchService
  calls:
    - query_intelligence
    - section_research
    - synthesis
    - fact_check
    - retrieval
    - library
    - model_gateway
    - accounts
  secrets: [IBID_DATABASE_URL]
  outside: true # webhooks
query_intelligence:
  calls: [model_gateway]
section_research:
  calls: [fact_check, retrieval, model_gateway]
synthesis:
  calls: [fact_check, model_gateway]
fact_check:
  public: ibid.v1.FactCheckService
  calls: [retrieval, file_parse, model_gateway, accounts]
retrieval:
  calls: [library, file_parse]
  keys: search
  outside: true
library:
  public: ibid.v1.LibraryService
  calls: [file_parse, accounts]
  secrets: [IBID_DATABASE_URL]
file_parse:
  public: ibid.v1.FileParseService
  calls: [accounts]
model_gateway:
  calls: []
  secrets: [IBID_DATABASE_URL]
  keys: models
  outside: true
accounts:
  public: ibid.v1.AccountsService
  calls: [orchestrator]
  secrets: [IBID_DATABASE_URL, IBID_OWNER_KEY]
  outside: true # Google's signing keys
