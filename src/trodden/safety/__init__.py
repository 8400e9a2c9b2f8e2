"""Questions of safety. Each has one answer, which learning, testing and serving all use."""
