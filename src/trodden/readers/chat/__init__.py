"""What the formats of tool calls share: messages, requests and spans become a conversation."""
