"""The messages and stub generated from the proto, for calling the service directly."""
