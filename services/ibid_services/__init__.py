"""One package for each service, and the host that runs any of them in a process."""
