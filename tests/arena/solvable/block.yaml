# A wall crosses the arena, and a block plugs its only gap.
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
      positions: [!Vector3 {x: 12.5, y: 0, z: 20}]
      rotations: [0]
      sizes: [!Vector3 {x: 25, y: 5, z: 1}]
    - !Item
      name: LightBlock
      positions: [!Vector3 {x: 27, y: 0, z: 20}]
      rotations: [0]
      sizes: [!Vector3 {x: 3.5, y: 2, z: 2}]
    - !Item
      name: Wall
      positions: [!Vector3 {x: 34.5, y: 0, z: 20}]
      rotations: [0]
      sizes: [!Vector3 {x: 11, y: 5, z: 1}]
    - !Item
      name: GoodGoal
      positions: [!Vector3 {x: 20, y: 0, z: 30}]
      sizes: [!Vector3 {x: 2, y: 2, z: 2}]
