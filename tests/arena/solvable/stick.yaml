# The food lies in a death zone, and a long stick can sweep it out.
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
      positions: [!Vector3 {x: 20, y: 0, z: 17}]
      rotations: [0]
      sizes: [!Vector3 {x: 8, y: 0, z: 12}]
    - !Item
      name: UBlock
      positions: [!Vector3 {x: 27.8, y: 0, z: 18}]
      rotations: [180]
      sizes: [!Vector3 {x: 3, y: 1, z: 18}]
    - !Item
      name: GoodGoal
      positions: [!Vector3 {x: 20, y: 0, z: 20}]
      sizes: [!Vector3 {x: 1, y: 1, z: 1}]
