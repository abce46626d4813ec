"""What every gRPC hop has in common."""
