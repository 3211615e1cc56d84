"""What the belief implies for acting: the routes, what they lead to, and where each jump would end."""
