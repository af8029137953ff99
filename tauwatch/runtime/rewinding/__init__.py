"""Records a checkout's files at each turn's start and end, so that the turn can be shown and taken back."""
