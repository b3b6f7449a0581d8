"""What the dashboard reads. Each function takes a fixed number of queries, and none returns a withheld issue."""
