/* The library's constants. Each was evaluated with mpmath at 1500 bits, from the formula in its
 * comment. A pair is that value rounded to nearest (to 53 bits, unless fewer are stated), and
 * then what is left, rounded to 53. There are no fitted polynomials: the series are Taylor's. */
#include "libm.h"

const pair __half_pi = {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54}; /* pi / 2 */
const pair __ln2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}; /* log(2) */
const pair __log2_e = {0x1.71547652b82fep0, 0x1.777d0ffda0d24p-56}; /* 1 / log(2) */
const pair __log10_e = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57}; /* 1 / log(10) */
const pair __erf_slope = {0x1.20dd750429b6dp0, 0x1.1ae3a914fed8p-56}; /* 2 / sqrt(pi) */
const pair __log_pi = {0x1.250d048e7a1bdp0, 0x1.7abf2ad8d5088p-57}; /* log(pi) */
const pair __stirling = {0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55}; /* log(2 pi) / 2 */
const pair __euler = {0x1.2788cfc6fb619p-1, -0x1.6cb90701fbfabp-58}; /* euler */

/* 2**(j / 32), to 26 bits. */
const pair __exp_table[32] = {
    {0x1p0, 0}, {0x1.059b0dp0, 0x1.8ac2ba1d73e2ap-27}, {0x1.0b5587p0, -0x1.833b784eb3a37p-27},
    {0x1.11301dp0, 0x1.25b50a4ebbf1bp-32}, {0x1.172b84p0, -0x1.c15742919041cp-27},
    {0x1.1d4873p0, 0x1.68b9aa7805b8p-28}, {0x1.2387a7p0, -0x1.8a9dc7993e052p-28},
    {0x1.29e9df8p0, -0x1.70108f69ed175p-27}, {0x1.306fe08p0, 0x1.18db8a96f46adp-27},
    {0x1.371a738p0, -0x1.8aac6ab1d756p-29}, {0x1.3dea65p0, -0x1.f6e5eee525f6fp-27},
    {0x1.44e086p0, 0x1.8624b40c4dbdp-30}, {0x1.4bfdad8p0, -0x1.64eaec715e343p-27},
    {0x1.5342b58p0, -0x1.62b07e20f57c4p-28}, {0x1.5ab07ep0, -0x1.5bd5eb539b67fp-27},
    {0x1.6247ebp0, 0x1.d2ac258f87d03p-31}, {0x1.6a09e68p0, -0x1.80c4336f74d05p-28},
    {0x1.71f75e8p0, 0x1.d8bee7ba46e1ep-29}, {0x1.7a1147p0, 0x1.f580c36bea881p-27},
    {0x1.8258998p0, 0x1.4cce128acf88bp-28}, {0x1.8ace54p0, 0x1.15506dadd3e2bp-27},
    {0x1.93737bp0, 0x1.9b8bc9e8a0388p-29}, {0x1.9c4918p0, 0x1.51f8480e3e236p-27},
    {0x1.a5503bp0, 0x1.1f12ae45a1225p-27}, {0x1.ae89f98p0, 0x1.5ad3ad5e8734dp-28},
    {0x1.b7f76fp0, 0x1.7daf237553d84p-27}, {0x1.c199bep0, -0x1.3d56b1eeef9a7p-27},
    {0x1.cb720ep0, -0x1.8837cb757e1a1p-27}, {0x1.d5818ep0, -0x1.822dbc6d12fd3p-27},
    {0x1.dfc973p0, 0x1.bdcdaf5cb4656p-27}, {0x1.ea4afap0, 0x1.52486cc2c7b9dp-27},
    {0x1.f507658p0, 0x1.b722a033a7c26p-27},
};

/* For j from 45 to 91: c, the multiple of 1/256 nearest 64 / j, and -log(c) to a multiple of
 * 2**-42. */
const struct log_entry __log_table[47] = {
    {364 / 256.0, {-0x1.686c81e9b1p-2, -0x1.2bb110af84054p-44}},
    {356 / 256.0, {-0x1.51aad872ep-2, 0x1.f4bd8db0a7cc1p-44}},
    {349 / 256.0, {-0x1.3d54fa5c1fp-2, -0x1.c3e1cd9a395e3p-44}},
    {341 / 256.0, {-0x1.2596010df7p-2, -0x1.8e7bc224ea3e3p-44}},
    {334 / 256.0, {-0x1.1058bf9ae5p-2, 0x1.4ab9d817d52cdp-44}},
    {328 / 256.0, {-0x1.fb9186d5e4p-3, 0x1.d572aab993c87p-47}},
    {321 / 256.0, {-0x1.cf6354e09cp-3, -0x1.771239a07d55bp-45}},
    {315 / 256.0, {-0x1.a8becfc882p-3, -0x1.e3185cf21b9cfp-44}},
    {309 / 256.0, {-0x1.815c0a1436p-3, 0x1.02a52f9201ce8p-44}},
    {303 / 256.0, {-0x1.59338d9982p-3, -0x1.0ba68b7555d4ap-48}},
    {298 / 256.0, {-0x1.371fc201e8p-3, -0x1.ee8779b2d8abcp-44}},
    {293 / 256.0, {-0x1.1478584674p-3, -0x1.563451027c75p-46}},
    {287 / 256.0, {-0x1.d4313d66ccp-4, 0x1.9454379135713p-45}},
    {282 / 256.0, {-0x1.8c345d6318p-4, -0x1.b20f5acb42a66p-44}},
    {278 / 256.0, {-0x1.51b073f06p-4, -0x1.83f69278e686ap-44}},
    {273 / 256.0, {-0x1.075983599p-4, 0x1.b8ecfe4b59987p-44}},
    {269 / 256.0, {-0x1.95c830ec9p-5, 0x1.c148297c5feb8p-45}},
    {264 / 256.0, {-0x1.f829b0e78p-6, -0x1.980267c7e09e4p-45}},
    {260 / 256.0, {-0x1.fc0a8b0fcp-7, -0x1.f1e7cf6d3a69cp-50}}, {256 / 256.0, {0, 0}},
    {252 / 256.0, {0x1.020565893p-6, 0x1.611d27c8e8417p-44}},
    {248 / 256.0, {0x1.0415d89e78p-5, -0x1.dddc7f461c516p-44}},
    {245 / 256.0, {0x1.67c94f2d48p-5, 0x1.dac20827cca0cp-44}},
    {241 / 256.0, {0x1.eea31c0068p-5, 0x1.c3dd83606d891p-44}},
    {237 / 256.0, {0x1.3bdf5a7d2p-4, -0x1.19bd0ad125895p-44}},
    {234 / 256.0, {0x1.700d30aeacp-4, 0x1.c1e8da99ded32p-49}},
    {231 / 256.0, {0x1.a4e7640b1cp-4, -0x1.e42b6b94407c8p-47}},
    {228 / 256.0, {0x1.da72763844p-4, 0x1.a89401fa71733p-46}},
    {224 / 256.0, {0x1.1178e8227ep-3, 0x1.1ef78ce2d07f2p-45}},
    {221 / 256.0, {0x1.2d1610c868p-3, 0x1.39d6ccb81b4a1p-47}},
    {218 / 256.0, {0x1.4913d8333cp-3, -0x1.53e43558124c4p-44}},
    {216 / 256.0, {0x1.5bf406b544p-3, -0x1.27023eb68981cp-46}},
    {213 / 256.0, {0x1.7898d85444p-3, 0x1.8e67be3dbaf3fp-44}},
    {210 / 256.0, {0x1.95a5adcf7p-3, 0x1.7f22858a0ff6fp-47}},
    {207 / 256.0, {0x1.b31d8575bcp-3, 0x1.c794e562a63cbp-44}},
    {205 / 256.0, {0x1.c6ffbc6fp-3, 0x1.ee138d3a69d43p-44}},
    {202 / 256.0, {0x1.e530effe72p-3, -0x1.fdbdbb13f7c18p-44}},
    {200 / 256.0, {0x1.f991c6cb3cp-3, -0x1.90d04cd7cc834p-44}},
    {197 / 256.0, {0x1.0c42d67616p-2, 0x1.7188b163ceae9p-45}},
    {195 / 256.0, {0x1.16b5ccbadp-2, -0x1.23299042d74bfp-44}},
    {193 / 256.0, {0x1.214456d0ecp-2, -0x1.caf0428b728a3p-44}},
    {191 / 256.0, {0x1.2bef07cdc9p-2, 0x1.a9cfa4a5004f4p-45}},
    {188 / 256.0, {0x1.3c25277333p-2, 0x1.83b54b606bd5cp-46}},
    {186 / 256.0, {0x1.4718dc271cp-2, 0x1.06c18fb4c14c5p-44}},
    {184 / 256.0, {0x1.522ae0738ap-2, 0x1.ebe708164c759p-45}},
    {182 / 256.0, {0x1.5d5bddf596p-2, -0x1.a0b2a08a465dcp-47}},
    {180 / 256.0, {0x1.68ac83e9c7p-2, -0x1.7af966c548a3p-44}},
};

/* sin(j / 16), to 26 bits. */
const pair __sin_table[14] = {
    {0, 0}, {0x1.ffaaafp-5, -0x1.12b1254b45b4dp-33}, {0x1.feaaefp-4, -0x1.7911ca35f9658p-32},
    {0x1.7dc103p-3, -0x1.14352ba952bc7p-33}, {0x1.faaeed8p-3, -0x1.867544a2bb10ap-30},
    {0x1.3ad1298p-2, -0x1.2c584ffefc2abp-31}, {0x1.7710258p-2, -0x1.44def616ead73p-29},
    {0x1.b1d8308p-2, -0x1.66f4f4b5c4859p-29}, {0x1.eaee878p-2, -0x1.da7d080bc4da2p-29},
    {0x1.110d0c8p-1, -0x1.a4b1e244dcecdp-28}, {0x1.2b91de8p-1, 0x1.44210ec0b91c5p-28},
    {0x1.44eb38p-1, 0x1.cf386ab04a4f8p-29}, {0x1.5cffc18p-1, -0x1.4070f29a4d324p-29},
    {0x1.73b768p-1, 0x1.bd4aefb76df3ep-30},
};

/* cos(j / 16), to 26 bits. */
const pair __cos_table[14] = {
    {0x1p0, 0}, {0x1.ff00158p-1, -0x1.5b059659af8f1p-28}, {0x1.fc0155p-1, 0x1.3eade9b6d1e6ap-28},
    {0x1.f706bep-1, -0x1.84c791698c80cp-31}, {0x1.f0154ap-1, -0x1.0422bd161f0b3p-30},
    {0x1.e733eap-1, 0x1.93d3fa6f5d32bp-33}, {0x1.dc6b7e8p-1, 0x1.ccac89052cd92p-28},
    {0x1.cfc6cf8p-1, 0x1.2956cfb16b6aap-28}, {0x1.c152808p-1, -0x1.a482b06248445p-29},
    {0x1.b11d04p-1, 0x1.62a4c623baac4p-29}, {0x1.9f368fp-1, -0x1.37683da3a4019p-28},
    {0x1.8bb1058p-1, 0x1.2ee48030c7c08p-28}, {0x1.769fec8p-1, -0x1.aadee11827d5dp-29},
    {0x1.6018528p-1, -0x1.0a9c20ae4d688p-29},
};

/* atan(j / 32). */
const pair __atan_table[33] = {
    {0, 0}, {0x1.ffd55bba97625p-6, -0x1.5ec431444912cp-60},
    {0x1.ff55bb72cfdeap-5, -0x1.c934d86d23f1dp-60}, {0x1.7ee182602f10fp-4, -0x1.cfb654c0c3d98p-58},
    {0x1.fd5ba9aac2f6ep-4, -0x1.cd37686760c17p-59}, {0x1.3d6eee8c6626cp-3, 0x1.61a3b0ce9281bp-57},
    {0x1.7b97b4bce5b02p-3, 0x1.347b0b4f881cap-58}, {0x1.b90d7529260a2p-3, 0x1.17b10d2e0e5abp-61},
    {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57}, {0x1.18bf5a30bf178p-2, 0x1.30ca4748b1bf9p-57},
    {0x1.362773707ebccp-2, -0x1.963a544b672d8p-57}, {0x1.530ad9951cd4ap-2, -0x1.2566480884082p-57},
    {0x1.6f61941e4def1p-2, -0x1.c63aae6f6e918p-56}, {0x1.8b24d394a1b25p-2, 0x1.b6d0ba3748fa8p-56},
    {0x1.a64eec3cc23fdp-2, -0x1.24dec1b50b7ffp-56}, {0x1.c0db4c94ec9fp-2, -0x1.cc1ce70934c34p-56},
    {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56}, {0x1.f40dd0b541418p-2, -0x1.a3992dc382a23p-57},
    {0x1.0657e94db30dp-1, -0x1.d5b495f6349e6p-56}, {0x1.1255d9bfbd2a9p-1, -0x1.2bdaee1c0ee35p-58},
    {0x1.1e00babdefeb4p-1, -0x1.928df287a668fp-58}, {0x1.2958e59308e31p-1, -0x1.09e73b0c6c087p-56},
    {0x1.345f01cce37bbp-1, 0x1.1021137c71102p-55}, {0x1.3f13fb89e96f4p-1, 0x1.ecf8b492644fp-56},
    {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56}, {0x1.538f57b89061fp-1, -0x1.1bb74abda520cp-55},
    {0x1.5d58987169b18p-1, 0x1.0028e4bc5e7cap-57}, {0x1.66d663923e087p-1, -0x1.6ea6febe8bbbap-56},
    {0x1.700a7c5784634p-1, -0x1.8c34d25aadef6p-56}, {0x1.78f6bbd5d315ep-1, 0x1.406a08980374p-55},
    {0x1.819d0b7158a4dp-1, -0x1.bf76229d3b917p-56}, {0x1.89ff5ff57f1f8p-1, -0x1.55b9a5e177a1bp-55},
    {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55},
};

/* erfc(x) * exp(x * x) at x = j / 4. */
const pair __erfc_table[25] = {
    {0x1p0, 0}, {0x1.8a6adcda2ea92p-1, -0x1.b3e5e8f69dcbfp-57},
    {0x1.3b3bc3c98b0f3p-1, -0x1.aa856b121880fp-56}, {0x1.038d54ea3d834p-1, -0x1.ec2134d851665p-55},
    {0x1.b5d8780f956b2p-2, 0x1.825447f231a67p-58}, {0x1.78a692138767ap-2, 0x1.4797400f19192p-63},
    {0x1.494daffa2ad68p-2, 0x1.39bdf0f0d8e21p-56}, {0x1.23cfc2f1dc7ep-2, 0x1.3b1040eb318c2p-57},
    {0x1.058671b52c776p-2, -0x1.3b83c701df899p-58}, {0x1.d94446d627932p-3, -0x1.a8198a8216449p-58},
    {0x1.afbb3f3b7343bp-3, -0x1.9f40bca142466p-58}, {0x1.8c9eb68ff27d7p-3, -0x1.bb4e763c64a35p-57},
    {0x1.6e9827d229d2dp-3, -0x1.90753de713593p-58}, {0x1.54a7a08d4bb45p-3, -0x1.6a0d91336bdc9p-61},
    {0x1.3e0a99a0ee914p-3, -0x1.902cb7976c65ep-60}, {0x1.2a2af19c1493p-3, -0x1.fa04a06a33f29p-57},
    {0x1.18932bf08e154p-3, 0x1.0981aa12747cep-57}, {0x1.08e62ce8c89adp-3, -0x1.dc926b221fa47p-57},
    {0x1.f5b2a049cf4c6p-4, -0x1.fc4bbbfb1695ap-58}, {0x1.dc603a3e77e9bp-4, -0x1.d4e9c037b2163p-59},
    {0x1.c57239e943d1ap-4, -0x1.0e682190858dbp-59}, {0x1.b096face146fep-4, 0x1.97cf1d947d704p-59},
    {0x1.9d8a8f2284f2cp-4, -0x1.5b0277fa1ecb8p-58}, {0x1.8c14049cd551ep-4, -0x1.060a6f657761dp-59},
    {0x1.7c0348489d721p-4, 0x1.ca9cebb9a1c44p-58},
};

/* zeta(k) - 1, for k from 2 to 10. */
const double __zeta_minus_one[9] = {
    0x1.4a34cc4a60fa6p-1, 0x1.9dd002780310ap-3, 0x1.51322ac7d8483p-4, 0x1.2e831d94f99b7p-5,
    0x1.1c26130249124p-6, 0x1.1196d0a679c47p-7, 0x1.0b36af86396e9p-8, 0x1.073e7b02d6aep-9,
    0x1.04b8ce96ee5f8p-10,
};

/* The double nearest to each zero of log|gamma| from -2 down, and the value there. */
const struct gamma_zero __gamma_zeros[31] = {
    {-0x1.3a7fc9600f86cp1, {0x1.0323b6d1fe86dp-54, -0x1.5e9249f814074p-109}},
    {-0x1.5fb410a1bd901p1, {0x1.8fb8530ba7689p-53, -0x1.54b6bc0dee03bp-107}},
    {-0x1.9260dbc9e59afp1, {0x1.e9605e3ae7a62p-50, -0x1.13379bc14bc17p-105}},
    {-0x1.fa471547c2fe5p1, {-0x1.ddc0336980b58p-52, -0x1.34638e99809acp-106}},
    {-0x1.0284e78599581p2, {-0x1.982d05a2f456bp-48, -0x1.2bde60d0b100dp-102}},
    {-0x1.3f7577a6eeafdp2, {0x1.3e8f4cd45ea7bp-46, 0x1.b97a71bb6057fp-101}},
    {-0x1.4086a57f0b6d9p2, {0x1.867827fdc0e93p-48, -0x1.90ce5981a2166p-102}},
    {-0x1.7fe92f591f40dp2, {-0x1.0b134f9ffc148p-42, 0x1.79e5d1f36a83ep-97}},
    {-0x1.8016b25897c8dp2, {-0x1.a23d2367ff1e9p-45, -0x1.ca3a09e9eea91p-99}},
    {-0x1.bffcbf76b86fp2, {0x1.de8db1b9953dp-45, 0x1.96c5247230ffdp-100}},
    {-0x1.c0033fdedfe1fp2, {-0x1.638f6c2b4fb95p-40, -0x1.525a3d1dd6862p-96}},
    {-0x1.ffff97f8159cfp2, {-0x1.2a8c24e015bfp-39, -0x1.8bbd956519537p-93}},
    {-0x1.000034028b3f9p3, {0x1.34e935f3e5a5dp-36, -0x1.7868820806c86p-91}},
    {-0x1.1ffffa3884bdp3, {-0x1.6211e6b51db52p-34, -0x1.6a4dd586c5c1cp-88}},
    {-0x1.200005c7768fbp3, {0x1.2ef5ea4b4dd94p-35, 0x1.bc0bbc61f6672p-90}},
    {-0x1.3fffff6c0d7cp3, {0x1.e71234a0c85f6p-30, -0x1.b3491af3f682fp-86}},
    {-0x1.40000093f2777p3, {0x1.5c377c9a79b5ap-30, -0x1.85e4d5be9d683p-84}},
    {-0x1.5ffffff28cdd4p3, {0x1.102aa0e23a287p-27, -0x1.c58435753e84bp-81}},
    {-0x1.6000000d7322ap3, {0x1.d5cec19a5810cp-26, 0x1.28803b5feae6cp-82}},
    {-0x1.7ffffffee1127p3, {-0x1.9c4f89e039ea6p-25, -0x1.4239db4735e92p-79}},
    {-0x1.800000011eed9p3, {-0x1.f6e87484c2c6dp-25, 0x1.a4fbac245038dp-80}},
    {-0x1.9fffffffe9edcp3, {0x1.19f5f53428584p-18, -0x1.047213923718ap-77}},
    {-0x1.a000000016124p3, {0x1.19e7986b5458cp-18, -0x1.c0f1cd5954dd7p-75}},
    {-0x1.bffffffffe6c7p3, {0x1.280037eb4492dp-14, -0x1.0b7a7ee4baf7dp-69}},
    {-0x1.c000000001939p3, {0x1.2800270e342a1p-14, -0x1.7a51783d02cdcp-68}},
    {-0x1.dfffffffffe52p3, {0x1.2ed7d83e61be3p-10, -0x1.71f46f703a449p-64}},
    {-0x1.e0000000001aep3, {0x1.2ed7d82bf7333p-10, -0x1.72961b1c513b5p-65}},
    {-0x1.fffffffffffe5p3, {-0x1.c8cd60c47431ap-9, 0x1.3ded4f4514d3bp-66}},
    {-0x1.000000000000dp4, {0x1.189e5e41567fep-5, 0x1.da4ea4b204d4cp-61}},
    {-0x1.0ffffffffffffp4, {-0x1.df3fff389c4e6p-3, -0x1.341ad42f65e6dp-59}},
    {-0x1.1000000000001p4, {-0x1.df3fff389c7c3p-3, 0x1.5514c4e787d13p-58}},
};

/* The bits of 2 / pi, from 64 places ahead of the point. */
const unsigned __two_over_pi[40] = {
    0x00000000, 0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
    0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
    0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b,
    0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d,
    0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b6bab,
};
