"""The Prefect flows, and the server that they run on. Internal, but for the deployments."""
