# A death zone lies between the agent and the food.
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
      positions: [!Vector3 {x: 18, y: 0, z: 20}]
      rotations: [0]
      sizes: [!Vector3 {x: 14, y: 0, z: 6}]
    - !Item
      name: GoodGoal
      positions: [!Vector3 {x: 20, y: 0, z: 30}]
      sizes: [!Vector3 {x: 2, y: 2, z: 2}]
