# Runs cellhash-selftest in IBM's Full-System Simulator: systemsim -cell -n -f systemsim.tcl
#
# It boots Linux and runs the self-test without timing, and then one benchmark with every SPU in
# pipeline mode. CELLHASH_OPTIONS in the environment chooses the algorithms and the batch. Beside
# this script it leaves selftest.log, results.json and statistics.tsv.
#
# THIS HAS NOT MET THE REAL SYSTEMSIM. The name of the timed model is the least certain part.

set TIMED_MODEL pipeline
set SPUS 8
set OPTIONS {-a blake-256-r2 --bytes 25600}
if {[info exists env(CELLHASH_OPTIONS)]} {
    set OPTIONS $env(CELLHASH_OPTIONS)
}
set FOLDER [file dirname [file normalize [info script]]]

# One word for the guest's shell.
proc quoted {text} {
    return '[string map {' '\\''} $text]'
}

proc on_host {name} {
    return [file join $::FOLDER $name]
}

proc contents {name} {
    if {![file exists [on_host $name]]} {
        error "the guest did not write $name"
    }
    set file [open [on_host $name]]
    set text [read $file]
    close $file
    return $text
}

# Types the lines at the guest's shell, and returns when it has run them.
proc in_guest {args} {
    foreach line [concat $args {{callthru exit}}] {
        mysim console create UART0 in string $line
    }
    mysim go
}

proc copy_out {name} {
    return "callthru sink [quoted [on_host $name]] < $name"
}

proc run_selftest {options} {
    set command "./cellhash-selftest --systemsim"
    foreach word [concat [regexp -all -inline {\S+} $::OPTIONS] $options] {
        append command " " [quoted $word]
    }
    file delete [on_host status]
    in_guest "$command > results.json 2>> selftest.log; echo \$? > status" \
        [copy_out results.json] [copy_out selftest.log] [copy_out status]
    set status [string trim [contents status]]
    file delete [on_host status]
    if {$status ne "0"} {
        error "cellhash-selftest exited with status $status:\n[contents selftest.log]"
    }
}

proc set_models {model} {
    for {set spu 0} {$spu < $::SPUS} {incr spu} {
        mysim spu $spu set model $model
    }
}

proc export_statistics {} {
    set lines "spu\tcounter\tvalue"
    for {set spu 0} {$spu < $::SPUS} {incr spu} {
        foreach {counter value} [mysim spu $spu stats export] {
            append lines "\n$spu\t$counter\t$value"
        }
    }
    set file [open [on_host statistics.tsv] w]
    puts $file $lines
    close $file
}

proc run_all {} {
    if {![file exists [on_host cellhash-selftest]]} {
        error "there is no [on_host cellhash-selftest]: run `make systemsim`"
    }
    file delete [on_host results.json] [on_host selftest.log] [on_host statistics.tsv]
    uplevel #0 {
        source $env(LIB_DIR)/cell/systemsim.tcl
        fast_wait_for_linux_prompt
    }
    set_models fast
    in_guest "callthru source [quoted [on_host cellhash-selftest]] > cellhash-selftest" \
        "chmod +x cellhash-selftest"
    run_selftest --check-only
    mysim modify fast off
    set_models $::TIMED_MODEL
    run_selftest {--no-check --json}
    export_statistics
    puts "Wrote results.json and statistics.tsv in $::FOLDER"
}

if {[catch run_all message]} {
    puts stderr "systemsim.tcl: $message"
    exit 1
}
exit 0
