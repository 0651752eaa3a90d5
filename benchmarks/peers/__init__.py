"""The workloads as each peer's experts would write them."""
