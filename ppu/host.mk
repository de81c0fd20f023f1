# The cores on the host. Each is compiled once per CPU target, with that target's instructions turned
# on for those files alone; ppu/targets.c chooses at run time. CPU_TARGETS= builds plain C only.

MACHINE := $(shell $(CC) -dumpmachine)
CPU_TARGETS ?= $(if $(filter x86_64-%,$(MACHINE)),shani avx2 avx512)$(if $(filter aarch64-% arm64-%,$(MACHINE)),neon)

VECTOR_FAMILIES = blake bmw cubehash hamsi jh keccak luffa sha2 shabal simd skein
VECTOR_CORES = $(foreach c,$(CORES),$(if $(filter $($c.family),$(VECTOR_FAMILIES)),$c))

portable.cores = $(CORES)
portable.flags = -DTARGET=PORTABLE
shani.cores = sha256
shani.flags = -DTARGET=SHANI -msha -msse4.1
shani.source = kernels/vector/sha256_ni.c
neon.cores = $(VECTOR_CORES)
neon.flags = -DTARGET=NEON -DVECTOR_BYTES=16 -iquote kernels/vector
avx2.cores = $(VECTOR_CORES)
avx2.flags = -DTARGET=AVX2 -DVECTOR_BYTES=32 -iquote kernels/vector -mavx2 -mbmi2
avx512.cores = $(VECTOR_CORES)
avx512.flags = -DTARGET=AVX512 -DVECTOR_BYTES=64 -iquote kernels/vector -mavx512bw -mavx512vl -mbmi2

# Every family takes the same arguments, whether it needs them or not.
# $(call core_flags,CORE,TARGET)
core_flags = -Wno-unused-parameter $($2.flags) \
	$(if $(filter portable,$2),$($1.flags),$(subst -DCORE=$1,-DCORE=$1_$2,$($1.flags)))
each_target = '-DEACH_TARGET(X)=$(foreach t,$(CPU_TARGETS),$(if $(filter $1,$($t.cores)),X($t)))'

define target_rules
CORE_OBJECTS += $(foreach part,kernel feed,$($1.cores:%=$(BUILD)/$1/%.$(part).o))

$(BUILD)/$1/%.kernel.o: $(or $($1.source),kernels/$$$$($$$$*.family).c) kernels/cores.mk ppu/host.mk
	@mkdir -p $$(@D)
	$$(call say,CC)$$(COMPILE) $$(call core_flags,$$*,$1) $$< -o $$@

$(BUILD)/$1/%.feed.o: ppu/feed.c kernels/cores.mk ppu/host.mk
	@mkdir -p $$(@D)
	$$(call say,CC)$$(COMPILE) $$(call core_flags,$$*,$1) $$< -o $$@
endef

CORE_OBJECTS = $(foreach part,core image,$(CORES:%=$(BUILD)/cores/%.$(part).o))
$(foreach t,portable $(CPU_TARGETS),$(eval $(call target_rules,$t)))

BUILT_TARGETS = '-DBUILT_TARGETS=0$(foreach t,portable $(CPU_TARGETS),|1u<<$(subst -DTARGET=,,$(firstword $($t.flags))))'
$(BUILD)/ppu/targets.o: HOST_FLAGS += $(BUILT_TARGETS)

$(BUILD)/cores/%.core.o: ppu/core.c kernels/cores.mk ppu/host.mk
	@mkdir -p $(@D)
	$(call say,CC)$(COMPILE) $(call core_flags,$*,portable) $(call each_target,$*) $< -o $@

$(BUILD)/cores/%.image.o: $(IMAGES)/%.elf
	@mkdir -p $(@D)
	@{ echo 'const unsigned char cellhash_$*_image[] __attribute__((aligned(128))) = {'; \
		od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; echo '};'; } >$(@:.o=.c)
	$(call say,EMBED)$(COMPILE) $(@:.o=.c) -o $@
