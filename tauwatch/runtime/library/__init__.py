"""Classes, prompts, skills and profiles: plain files that the user may edit at any time."""
