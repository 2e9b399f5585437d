"""YAML banks and problem files: their schema, loading, drawing and checking."""
