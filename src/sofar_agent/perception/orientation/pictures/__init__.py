"""What pictures of an object tell of its directions, where its shape leaves a doubt."""
