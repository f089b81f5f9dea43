"""What the flows run on: the server, workers and cluster, and the way of a file to them."""
