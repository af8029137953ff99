"""What follows a failed turn: limits are waited out, cut tasks go on, and the rest is put to a person."""
