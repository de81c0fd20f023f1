# Stands in for IBM's $LIB_DIR/cell/systemsim.tcl, with only the commands that public scripts use.
#
# The guest is this machine's shell, in the folder $GUEST.

set booted 0
set typed {}
set fast on
set timed_runs 0
array set models {0 {} 1 {} 2 {} 3 {} 4 {} 5 {} 6 {} 7 {}}

proc fast_wait_for_linux_prompt {} {
    set ::booted 1
}

proc run_guest {} {
    if {[lindex $::typed end] ne "callthru exit"} {
        error "the simulation would never return"
    }
    set callthru {callthru() { case $1 in source) cat "$2";; sink) cat >"$2";; exit) ;; *) exit 9;; esac; }}
    exec sh -c "cd \"\$GUEST\"\n$callthru\n[join $::typed \n]"
    set ::typed {}
    set in_pipeline [lsearch -all [array get ::models] pipeline]
    incr ::timed_runs [expr {$::fast eq "off" && [llength $in_pipeline] == 8}]
}

proc mysim {args} {
    if {!$::booted} {
        error "Linux has not booted"
    }
    if {[lrange $args 0 end-1] eq "console create UART0 in string"} {
        lappend ::typed [lindex $args end]
    } elseif {$args eq "go"} {
        run_guest
    } elseif {[regexp {^modify fast (on|off)$} $args -> setting]} {
        set ::fast $setting
    } elseif {[regexp {^spu ([0-7]) set model (fast|pipeline)$} $args -> spu model]} {
        set ::models($spu) $model
    } elseif {[regexp {^spu ([0-7]) stats export$} $args -> spu]} {
        return [list performance_cycle_count [expr {1000 * $::timed_runs}] dual_cycle $spu]
    } else {
        error "unknown command: mysim $args"
    }
}
