"""What commands return, by family. Field names and values are public: add, never rename."""
