"""Teaching an open VLM to plan: dialogues from simulated scenes, and LoRA fine-tuning on them."""
