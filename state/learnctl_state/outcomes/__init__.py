"""What happened in the sessions before and after each lesson, mistake and skill update."""
