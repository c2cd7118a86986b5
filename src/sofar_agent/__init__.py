"""A robot agent that understands which way things point."""
