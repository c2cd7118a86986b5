"""The planner that needs no model. It acts only when it has read every word.

Text becomes words (`language.tokens`), the words become a `Command`, a `Question` or a `Remark`, and each of
those makes its own tool calls. `planner.read` is the place to start.
"""
