"""OpenAI's chat protocol, so that a chat front end can use Ibid as a model."""
