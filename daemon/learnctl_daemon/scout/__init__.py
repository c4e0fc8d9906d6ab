"""Growing skills from turns and from instincts."""
