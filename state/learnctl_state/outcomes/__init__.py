"""What happened in the sessions before and after each lesson, fix and skill update."""
