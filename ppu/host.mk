# The cores on the host. Each is compiled once per CPU target, with that target's instructions turned
# on for those files alone; ppu/targets.c chooses at run time. CPU_TARGETS= builds plain C only.

MACHINE := $(shell $(CC) -dumpmachine)
X86_TARGETS = shani aesni avx2 narrow vaes avx512
ARM_TARGETS = armaes neon
CPU_TARGETS ?= $(if $(filter x86_64-%,$(MACHINE)),$(X86_TARGETS))$(if $(filter aarch64-% arm64-%,$(MACHINE)),$(ARM_TARGETS))

cores_of = $(foreach c,$(CORES),$(if $(filter $($c.family),$1),$c))
AES_CORES = $(call cores_of,echo fugue groestl shavite3)
WORD_CORES = $(filter-out $(AES_CORES),$(CORES))
vector = -DTARGET=$1 -DVECTOR_BYTES=$2 -iquote kernels/vector
AVX512 = -mavx512bw -mavx512vl -mbmi2

portable.cores = $(CORES)
portable.flags = -DTARGET=PORTABLE
neon.cores = $(WORD_CORES)
neon.flags = $(call vector,NEON,16)
armaes.cores = $(AES_CORES)
armaes.flags = $(call vector,ARMAES,16) -march=armv8-a+crypto
avx2.cores = $(WORD_CORES)
avx2.flags = $(call vector,AVX2,32) -mavx2 -mbmi2
aesni.cores = $(AES_CORES)
aesni.flags = $(call vector,AESNI,16) -mavx2 -mbmi2 -maes
avx512.cores = $(WORD_CORES)
avx512.flags = $(call vector,AVX512,64) $(AVX512)
vaes.cores = $(AES_CORES)
vaes.flags = $(call vector,VAES,32) $(AVX512) -maes -mvaes -mgfni

# For lone messages: the SHA extensions; and AVX-512's shortest vectors, for the families in which
# its 32 registers and three-input logic beat the scalar unit.
shani.cores = sha256
shani.flags = -DTARGET=SHANI -msha -msse4.1
shani.source = kernels/vector/sha256_ni.c
narrow.cores = $(call cores_of,cubehash jh keccak luffa simd)
narrow.flags = $(call vector,NARROW,16) $(AVX512)

# Every family takes the same arguments, whether it needs them or not.
# $(call core_flags,CORE,TARGET)
core_flags = -Wno-unused-parameter $(if $(findstring 64,$(MACHINE)),-DWIDEST_WORD_BITS=64) $($2.flags) \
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

BUILT_TARGETS = '-DBUILT_TARGETS=(0$(foreach t,portable $(CPU_TARGETS),|1u<<$(subst -DTARGET=,,$(firstword $($t.flags)))))'
$(BUILD)/ppu/targets.o: HOST_FLAGS += $(BUILT_TARGETS)

# These objects list the targets, so they are remade when the list changes.
TARGETS_STAMP = $(BUILD)/targets.$(subst $() ,.,$(strip portable $(CPU_TARGETS)))
$(BUILD)/ppu/targets.o $(CORES:%=$(BUILD)/cores/%.core.o): $(TARGETS_STAMP)
$(TARGETS_STAMP):
	@mkdir -p $(@D) && rm -f $(BUILD)/targets.* && touch $@

$(BUILD)/cores/%.core.o: ppu/core.c kernels/cores.mk ppu/host.mk
	@mkdir -p $(@D)
	$(call say,CC)$(COMPILE) $(call core_flags,$*,portable) $(call each_target,$*) $< -o $@

$(BUILD)/cores/%.image.o: $(IMAGES)/%.elf
	@mkdir -p $(@D)
	@{ echo 'const unsigned char cellhash_$*_image[] __attribute__((aligned(128))) = {'; \
		od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; echo '};'; } >$(@:.o=.c)
	$(call say,EMBED)$(COMPILE) $(@:.o=.c) -o $@
