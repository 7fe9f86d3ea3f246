"""What the framework dialects share: model messages, spans, and linking by what a prompt held."""
