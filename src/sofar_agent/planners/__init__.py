"""The planners, each a LangChain chat model: a connected VLM, a tuned VLM and the offline grammar."""
