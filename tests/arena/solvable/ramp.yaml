# The food is on a platform, and the ramp is at its right-hand end.
!ArenaConfig
arenas:
  0: !Arena
    timeLimit: 250
    passMark: 0
    items:
    - !Item
      name: Agent
      positions: [!Vector3 {x: 20, y: 0, z: 5}]
      rotations: [0]
    - !Item
      name: Wall
      positions: [!Vector3 {x: 20, y: 0, z: 27}]
      rotations: [0]
      sizes: [!Vector3 {x: 20, y: 2, z: 14}]
    - !Item
      name: Ramp
      positions: [!Vector3 {x: 27, y: 0, z: 16}]
      rotations: [180]
      sizes: [!Vector3 {x: 6, y: 2, z: 8}]
    - !Item
      name: GoodGoal
      positions: [!Vector3 {x: 20, y: 2, z: 28}]
      sizes: [!Vector3 {x: 2, y: 2, z: 2}]
