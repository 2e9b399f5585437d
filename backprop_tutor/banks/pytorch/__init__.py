"""A PyTorch model as a problem. Start at from_torch.py."""
