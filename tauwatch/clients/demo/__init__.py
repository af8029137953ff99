"""`tauwatch demo`: scripted agents at work on a small project, in a folder that is removed on exit."""
