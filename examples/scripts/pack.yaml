scene: packing
on_failure: stop

steps:
  - check: Is the apple in the box?
    expect: no
  - Put all the fruit in the box
  - do: Turn the can upside down
    on_failure: continue
  - Swap the can and the mug
  - ask: Where was the apple?
  - check: How far is the can from the mug?
    at_most: 0.3
