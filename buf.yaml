version: v2
modules:
  - path: protos
lint:
  use: [STANDARD, COMMENTS]
  except:
    # Enums are nested, so that their JSON values are short: "DEEP", not "DEPTH_DEEP".
    - ENUM_VALUE_PREFIX
    # As in Google's API guidelines, a method returns the resource itself.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use: [FILE]
