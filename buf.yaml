version: v2
modules:
  - path: proto
    excludes: [proto/grpc]
lint:
  use:
    - STANDARD
  # Query and Answer serve several RPCs, and read better than SolveRequest and SolveResponse.
  except:
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use:
    - FILE
