"""The resident process: server, watcher, scheduler, passes and delivery."""
