"""Small pieces that every layer may use: errors, names, times, safe text, paths and sockets."""
