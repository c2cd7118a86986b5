"""What the offline planner reads beyond single goals: groups, follow-ups, and remarks in a conversation."""
