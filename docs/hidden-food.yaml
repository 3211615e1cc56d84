# The README's episode: yellow food behind walls, and green food up a ramp beyond a death zone.
!ArenaConfig
arenas:
  0: !Arena
    timeLimit: 500
    items:
    - !Item {name: Agent, positions: [!Vector3 {x: 20, y: 0, z: 3}], rotations: [0]}
    - !Item
      name: Wall
      positions: [!Vector3 {x: 17, y: 0, z: 12}, !Vector3 {x: 33, y: 0, z: 20}, !Vector3 {x: 8, y: 0, z: 35}]
      sizes: [!Vector3 {x: 18, y: 3, z: 1}, !Vector3 {x: 8, y: 3, z: 1}, !Vector3 {x: 8, y: 1, z: 8}]
      rotations: [0, 0, 0]
      colors: [!RGB {r: 153, g: 153, b: 153}, !RGB {r: 153, g: 153, b: 153}, !RGB {r: 0, g: 0, b: 255}]
    - !Item
      name: Ramp
      positions: [!Vector3 {x: 14.5, y: 0, z: 35}]
      sizes: [!Vector3 {x: 6, y: 1, z: 5}]
      rotations: [90]
      colors: [!RGB {r: 255, g: 0, b: 255}]
    - !Item {name: DeathZone, positions: [!Vector3 {x: 17, y: 0, z: 24}], sizes: [!Vector3 {x: 14, y: 0, z: 4}], rotations: [0]}
    - !Item
      name: GoodGoalMulti
      positions: [!Vector3 {x: 20, y: 0, z: 16}, !Vector3 {x: 32, y: 0, z: 26}]
      sizes: [!Vector3 {x: 1.5, y: 1.5, z: 1.5}, !Vector3 {x: 1.5, y: 1.5, z: 1.5}]
    - !Item {name: GoodGoal, positions: [!Vector3 {x: 7, y: 1, z: 35}], sizes: [!Vector3 {x: 2, y: 2, z: 2}]}
