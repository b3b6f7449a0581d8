# Software terms that CC-CEDICT lacks, or gives only in their everyday sense. An entry here replaces the dictionary's.
# Each key is the English words, and its value is the Chinese words that mean them.
abort: 中止
access: 访问
add: 添加 增加 新增 加上 加入 加
allocate: 分配
annotation: 注解
annotation label: 标注
api interface: 接口
argument parameter: 参数 入参 传参 形参 实参
array: 数组
assert assertion: 断言
assign assignment: 赋值
async asynchronous: 异步
attribute property: 属性
authentication auth: 认证 鉴权
backend: 后端
batch: 批 批次 批量 分批 批处理
benchmark: 基准 基准测试
binary: 二进制
boolean bool: 布尔 布尔值
branch: 分支
browser: 浏览器
buffer: 缓冲 缓冲区
build: 构建
button: 按钮
byte: 字节
cache: 缓存
call: 调用
callback: 回调
character char: 字符
check verify validate: 校验
checkpoint: 检查点
checksum: 校验和 校验值 校验码
class: 类
class category: 类别
classifier: 分类器
cli command: 命令行
client: 客户端
closure: 闭包
cluster: 集群 聚类
code: 代码
column: 列
comment: 注释
commit submit: 提交
compatible compatibility: 兼容 兼容性
compile: 编译
compiler: 编译器
compress zip: 压缩 压缩包
concatenate concat join: 拼接
concurrent: 并发
config configuration: 配置
constant const: 常量
constructor: 构造函数
container: 容器
convert: 转换 转成 转为 转化 转
copy: 拷贝 复制
corrupt broken: 损坏 坏 坏了
crash: 崩溃 闪退 崩 挂掉 崩掉
custom: 自定义
dataset: 数据集
deadlock: 死锁
debug: 调试
decode: 解码
default: 默认 缺省
delete remove: 删除 删 删掉 去掉 移除
dependency: 依赖
deploy: 部署
deprecated: 弃用 废弃
deserialize: 反序列化
dict dictionary: 字典
dimension dim: 维度 维
directory folder: 目录 文件夹
disk: 磁盘 硬盘
distributed: 分布式
documentation docs: 文档
driver: 驱动
duplicate repeat: 重复
embedding embed: 嵌入
empty: 空 为空
encode encoding: 编码
enum: 枚举
error: 报错 错误 出错
evaluate evaluation: 评估 评测
example: 示例 例子
exception: 异常
exit: 退出
export: 导出
extension: 扩展名 后缀名
extract decompress unzip: 解压 解压缩
fail: 失败
fast: 快
feature: 特征 特性 功能
field: 字段
file: 文件
filename: 文件名
filter: 过滤 筛选 过滤器
fix: 修复
float: 浮点 浮点数
format: 格式 格式化
frontend: 前端
function: 函数
garbled encoding: 乱码
gc garbage: 垃圾回收
generator: 生成器
generic: 泛型
gpu: 显卡
gpu memory: 显存
gradient: 梯度
hang stuck freeze: 卡住 卡死 卡在 挂起 卡 假死
hash: 哈希 散列
header: 表头 头文件 请求头
heap: 堆
image: 图片 图像
image mirror: 镜像
import: 导入
index: 索引 下标
inference infer: 推理 推断
inherit: 继承
initialize init: 初始化
input: 输入
install: 安装 装
instance: 实例
integer int: 整数 整型
iterate: 遍历 迭代
iterator: 迭代器
kernel: 内核
key: 键 密钥
label tag: 标签
large big: 大
layer: 层
leak: 泄漏 泄露
library: 库
link url: 链接 网址
list: 列表
load: 加载 载入
local: 本地
lock: 锁
log: 日志
login: 登录
loop: 循环
loss: 损失
macro: 宏
map mapping: 映射
memory ram: 内存
merge: 合并
metadata: 元数据
method: 方法
metric: 指标
mismatch: 不匹配 对不上 不一致
missing: 缺少 缺失 找不到 少了 丢失 缺
model: 模型
module: 模块
multiprocessing: 多进程
multithreading thread: 多线程
negative: 负 负数
nested: 嵌套
node: 节点
none null: 空值
object: 对象
offline: 离线 断网
operator op: 算子 运算符 操作符
optimizer: 优化器
option: 选项
output: 输出
overflow: 溢出
override overwrite: 覆盖 重写
package: 包 打包
padding fill: 填充
parallel: 并行
parse: 解析
parser: 解析器
patch: 补丁
path: 路径
performance: 性能
permission: 权限
pipeline pipe: 流水线 管道
plugin: 插件
pointer: 指针
port: 端口
precision accuracy: 精度 准确率
preprocess: 预处理
pretrained: 预训练
print: 打印
process: 进程 处理
program: 程序
proxy: 代理
quantize quantization: 量化
query: 查询
queue: 队列
range bounds: 越界
read: 读 读取
recursion recursive: 递归
reference: 引用
regex regexp: 正则 正则表达式
release publish: 发布
remote: 远程
rename: 重命名 改名
render: 渲染
repository repo: 仓库
reproduce: 复现 重现
request: 请求
response: 响应
restart: 重启
retry: 重试
return: 返回 返回值
row line: 行
runtime: 运行时
sample example: 样本
sample sampling: 采样 抽样
save: 保存 存
scope: 作用域
script: 脚本
seed: 种子
segfault segmentation: 段错误
serialize pickle: 序列化
server: 服务器 服务端
shape: 形状
shard: 分片
shuffle: 打乱
size: 大小
slice: 切片
slow: 慢 很慢 太慢 变慢 卡顿
small: 小
sort: 排序
source: 源码 源代码
space whitespace: 空格
sparse: 稀疏
split: 划分 切分 拆分 分割
stack: 栈 堆栈
start launch: 启动
stream streaming: 流 流式
string: 字符串
struct: 结构体
subprocess: 子进程
subset: 子集
support: 支持
symlink: 软链接 符号链接
sync synchronous: 同步
syntax: 语法
table: 表 表格
template: 模板
temporary temp tmp: 临时
tensor: 张量
test: 测试 测试集
thread: 线程
timeout: 超时
timestamp: 时间戳
token: 令牌
tokenizer tokenize: 分词 分词器
train training: 训练 训练集
tune finetune: 微调
tuple: 元组
type: 类型
typo: 错别字 笔误 拼写错误
unsupported support: 不支持
update: 更新
upgrade: 升级
upload: 上传
validation: 验证集
value: 值
variable: 变量
vector: 向量
version: 版本
warning: 警告 告警
weight: 权重
wildcard glob: 通配符
write: 写 写入
wrong incorrect: 错 不对 不正确 有误
zero: 零
# Function words, which are not translated.
when: 时候 的时候 能够 可以 没有 希望 一下 一个 发现 出现 进行 请问 是否 能否 能不能 有没有 怎么 直接 情况 提示 办法
