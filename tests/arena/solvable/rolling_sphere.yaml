# The food rolls down a ramp and out of a death zone.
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
      name: DeathZone
      positions: [!Vector3 {x: 20, y: 0, z: 27}]
      rotations: [0]
      sizes: [!Vector3 {x: 40, y: 0, z: 24}]
    - !Item
      name: Ramp
      positions: [!Vector3 {x: 20, y: 0, z: 32}]
      rotations: [180]
      sizes: [!Vector3 {x: 6, y: 2, z: 10}]
    - !Item
      name: GoodGoal
      positions: [!Vector3 {x: 20, y: 2, z: 35}]
      sizes: [!Vector3 {x: 2, y: 2, z: 2}]
