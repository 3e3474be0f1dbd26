neo_local=None
