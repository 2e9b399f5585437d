"""From a YAML file to checked fields, with the line of every fault."""
