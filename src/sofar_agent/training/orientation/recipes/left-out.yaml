# The first half of the shipped model's training, and the test of what it does with unfamiliar families.
# Each list is every eighth family in alphabetical order.
extends: scorer
epochs: 2.5
calibration_views: 800
leave_out: >-
  backpack, bolt, cabinet, chess_piece, cutting_board, flat_box, hammer, keyboard, microphone, padlock,
  phone, pot_lid, screwdriver, spoon, strainer, teapot, toy_boat, toy_rocket, vase
calibrate_on: >-
  battery, bowl, canister, comb, drink_can, game_controller, jar, lemon, mug, pear, plate, rolling_pin,
  snack_bag, spring_clamp, table_lamp, tongs, toy_figure, tub, wine_glass
