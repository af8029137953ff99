"""What each CLI's transcript says. They disagree on whether input counts cached tokens."""
