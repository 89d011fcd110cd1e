; @pipescope 1
; @title A GPU's wait states
; @cpu gfx90a
; @iterations 1
; @about An AMD GPU does not stall for some of its hazards: the program must count the cycles
; @ itself. A scalar register written by a vector instruction needs 5 wait states before a
; @ memory instruction may read it. The first load here has them, and the second does not.
; @ pipescope hazards finds such faults, and with --fix mends them.

    v_readfirstlane_b32 s0, v0
    s_nop 4                             ; @note Does nothing for 5 wait states: one more than its operand.
    global_load_dword v2, v4, s[0:1]
    v_readfirstlane_b32 s2, v1
    global_load_dword v3, v4, s[2:3]    ; @note Nothing stops it. It may use the old s2, and load from the wrong address.
    s_waitcnt vmcnt(0)                  ; @note Another kind of wait, which the hardware does count: for the loads to return.
    v_add_f32 v2, v2, v3
    s_endpgm
