"""What all of the runtime builds on: the bus, tasks, workers, child processes, file watching and ids."""
